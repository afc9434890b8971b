"""Given names, family names and invented company names, by region, for varied versions of a contract."""

# Each pool is given names, a bar, then family names.
POOLS = {
    "indian": """Aarav Anitha Arvind Basavaraj Bhavna Chetan Deepa Dinesh Farhan Gayathri Girish Harpreet Hemant Indira
        Jagdish Kavitha Kishore Lalitha Madhav Manjula Murali Nagaraj Nandini Omkar Padma Prakash Radhika Rajendra
        Sandhya Santosh Shobha Srinivas Sunita Tarun Usha Venkatesh Vimala Yogesh Zubair | Acharya Bansal Bhat Chauhan
        Chettiar Das Dhillon Gowda Gupta Hegde Iyengar Jadhav Joshi Kamath Khanna Krishnan Kulkarni Kumar Menon Mishra
        Mukherjee Naidu Nair Pandey Patil Pillai Qureshi Raman Reddy Saxena Shetty Singh Subramanian Thakur Yadav""",
    "malay": """Aisyah Amirul Azlan Faridah Firdaus Hafiz Haslinda Izzati Khairul Mohd Nurul Norazah Ridzuan Rosnah
        Shahrul Siti Syafiq Zulkifli | Abdullah Bakar Daud Hamzah Hashim Ibrahim Jaafar Kassim Mansor Osman Ramli
        Salleh Sulaiman Yaakob Zakaria""",
    "chinese": """Chan Cheah Chong Foo Goh Khoo Lau Lee Lim Loh Ng Ong Tan Teoh Wong Yap | Boon Chee Fong Hock Hui Jie
        Keong Kiat Leng Ling Mei Meng Peng Seng Siew Wai Wei Yee""",
    "filipino": """Amelita Arnel Benjamin Corazon Danilo Divina Edgardo Erlinda Gerardo Imelda Jocelyn Leonora Marites
        Nestor Ofelia Reynaldo Rodel Rowena Teresita Virgilio | Abad Agbayani Bautista Buenaventura Cabrera Dimaculangan
        Evangelista Galang Ilagan Lacsamana Macaraeg Magsino Manalo Pangilinan Quiambao Salonga Tolentino Umali""",
    "african": """Abena Adaeze Akinyi Babatunde Chinedu Folasade Ibrahim Kamau Kofi Lerato Musa Ngozi Njeri Olumide
        Sipho Thandiwe Wanjiru Yetunde | Adeyemi Boateng Danjuma Dlamini Eze Kariuki Khumalo Kiplagat Mokoena Mutua
        Nwosu Odhiambo Ogunleye Okonkwo Owusu Wafula""",
    "english": """Alan Alicia Bernard Brenda Carlos Colleen Darnell Denise Eleanor Felix Fiona Gordon Hannah Imran
        Janelle Keith Latoya Marcus Mei Nadia Oliver Priya Raymond Siobhan Terrence Valerie Wesley Yolanda | Abernathy
        Alvarez Barlow Brennan Castellano Doyle Ellison Fairbanks Gallagher Haddad Hutchins Jablonski Kowalczyk
        Lindqvist McAllister Nguyen Ostrander Pruitt Quinlan Redfern Sandoval Thibodeau Underhill Vance Whitlock""",
}
REGION_POOLS = {
    **dict.fromkeys(("IN", "PK", "AE"), "indian"),
    **dict.fromkeys(("MY", "SG", "HK"), "chinese"),
    **dict.fromkeys(("NG", "KE", "ZA", "GH", "UG"), "african"),
    "PH": "filipino",
}
COMPANY_STARTS = "Al Bren Cor Dal Es Fen Gal Har Is Jas Kel Lum Mar Nor Or Pel Ran Sar Tel Ul Ver Wyn Zen"
COMPANY_ENDS = "adia anta avi brook core dale era field ford gate ika ion mont ora ridge tek vale wick yx"
